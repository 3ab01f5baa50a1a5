title: Summarise
description: Shorten a text to a given length.
tags: [writing]
arguments:
  text: The text to shorten.
  words:
    description: About how many words to use.
    type: number
    default: 100
template: |
  Summarise this in about {{ words }} words, and never more than {{ (words * 1.2) | round }}.
  {% include "_shared/voice.md" %}

  {{ text }}
examples:
  - arguments: {text: A long story., words: 50}
    contains: never more than 60.
