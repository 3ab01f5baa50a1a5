# A change to any file can break a prompt that attaches or includes it, so the whole catalog is checked each time.
- id: promptc-check
  name: promptc check
  description: Check the prompt catalog and run its examples. Name the folder in `args` if it is not catalog/.
  entry: promptc check
  language: python
  pass_filenames: false
  always_run: true
- id: promptc-fix
  name: promptc check --fix
  description: The same, after repairing the mistakes that have one sure meaning.
  entry: promptc check --fix
  language: python
  pass_filenames: false
  always_run: true
