"""From definitions to files in a catalog. `destination` leads each through `tidying`, `writing` and `repairs`."""
