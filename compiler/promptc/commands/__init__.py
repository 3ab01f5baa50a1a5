"""What each command does and prints, once `cli` has read its options."""
