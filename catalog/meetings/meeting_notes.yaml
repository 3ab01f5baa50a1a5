title: Meeting notes
description: Turn a transcript into notes with decisions and next steps.
tags: [meetings]
arguments:
  transcript: The transcript, or your rough notes.
  sections:
    description: Which sections to write.
    type: list
    choices: [Summary, Decisions, Next steps, Open questions]
    default: [Decisions, Next steps]
template: |
  {% from "_shared/lists.jinja" import numbered %}
  Write the notes of a meeting held on {{ today }}, with these sections:

  {{ numbered(sections) }}
  {# Models tend to invent owners, so this is spelt out. #}
  Name an owner for a step only if the transcript does.

  {{ transcript }}
examples:
  - arguments: {transcript: We ship on Friday.}
    contains: ["held on 2000-01-01", "1. Decisions\n2. Next steps"]
