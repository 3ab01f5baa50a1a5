title: Commit message
description: Write a commit message for a diff.
tags: [engineering]
arguments:
  diff: The output of `git diff --staged`.
template: |
  Write a commit message for the diff below. Fill in this form, and keep its layout:

  {{ verbatim("commit-form.txt") | trim }}

  {{ diff }}
examples:
  - arguments: {diff: "+x = 1"}
    contains: "{{ why the change is needed }}"
