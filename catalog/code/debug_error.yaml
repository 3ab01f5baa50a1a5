title: Debug an error
description: Start a debugging conversation from an error message.
tags: [engineering]
arguments:
  error: The error message, as you saw it.
  tried:
    description: What you have tried so far, one thing a line.
    type: list
    required: no
  log:
    description: Any log lines from just before the error.
    required: no
messages:
  - user: "I'm seeing this error:\n\n{{ error }}"
  - resource: {text: "{{ log }}", uri: "log://recent"}
    when: log
  - assistant: Let's narrow it down. What have you tried so far?
  - user: |
      {% for step in tried %}
      - {{ step }}
      {% else %}
      Nothing yet. Tell me what to check first.
      {% endfor %}
examples:
  - arguments:
      error: connection refused
      tried: [restarting, another port]
    contains: "- restarting\n- another port"
