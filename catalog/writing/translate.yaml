title: Translate
description: Translate a text, keeping its layout.
tags: [writing]
arguments:
  text: The text to translate.
  to:
    description: The language to translate into.
    suggestions: [English, Deutsch, Español, Français, 日本語]
  from:
    description: The language it is in now, if that is not obvious.
    required: no
template: |
  Translate this {% if from %}from {{ from }} {% endif %}into {{ to }}. Keep names, code and layout as they are.

  {{ text }}
examples:
  - arguments: {text: Good morning, to: Deutsch}
    equals: |-
      Translate this into Deutsch. Keep names, code and layout as they are.

      Good morning
