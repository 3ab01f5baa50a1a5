title: Code review
description: Review a piece of code.
tags: [engineering]
icon: icon.png
arguments:
  code: The code to review.
  language:
    title: Language
    description: The language the code is written in.
    default: python
    suggestions: [python, go, rust, typescript]
template: |
  Please review this {{ language }} code. Start with what could break, and leave style for last.

  {{ code }}
examples:
  - arguments: {code: "x = 1"}
    contains: this python code
