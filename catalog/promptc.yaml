# yaml-language-server: $schema=../schemas/settings.schema.json
name: example
title: Example team prompts
instructions: Prompts for a small software team, covering code, customer support, writing and meetings.

variables:
  company: Acme
  brand:
    voice: plain, warm and brief
    avoid: [jargon, blame, promises about dates]

# A prompt gets one of these when its text uses it.
arguments:
  tone:
    title: Tone
    description: How the text should sound.
    choices: [friendly, formal]
    default: friendly

rules: _shared/rules.json
