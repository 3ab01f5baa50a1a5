title: Reply to a customer
description: Draft a support reply that follows the refund policy for the customer's region.
tags: [support]
arguments:
  message: What the customer wrote.
  region:
    title: Region
    description: Where the customer lives.
    choices: [EU, US]
  urgent:
    description: Is the customer unable to work?
    type: boolean
    default: no
messages:
  - resource: policies/{{ region | lower }}.md
  - user: |
      {% include "_shared/voice.md" %}

      Reply to this customer, and offer nothing that the policy above does not.
      {% if urgent %}
      They cannot work, so open with what they can do right now.
      {% endif %}

      {{ message }}
examples:
  - name: A calm customer
    arguments: {message: "Can I get my money back?", region: EU}
    not_contains: cannot work
  - name: An urgent case
    arguments: {message: Nothing loads!, region: US, urgent: yes, tone: formal}
    contains: [cannot work, no contractions]
