title: Release notes
description: Turn a list of changes into release notes.
tags: [writing]
draft: yes  # checked by every build, but not served until this line goes
arguments:
  changes: The changes, one a line.
template: |
  Write release notes for {{ company }}'s customers from these changes:

  {{ changes }}
