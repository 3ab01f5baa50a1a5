title: Practise on a voicemail
description: Hear a sample voicemail, and have your answer to it marked.
tags: [support]
arguments:
  answer: What you would say when you call back.
messages:
  - audio: voicemail.wav
  - resource: checklist.pdf
  - user: |
      Mark my answer to this voicemail against the checklist, and suggest one thing to do better.

      {{ answer }}
