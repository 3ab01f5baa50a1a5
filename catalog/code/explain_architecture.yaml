title: Explain the architecture
description: Explain our architecture diagram to somebody new.
tags: [engineering]
arguments:
  audience:
    description: Who the explanation is for.
    default: a new engineer
    suggestions: [a new engineer, a support agent, a customer]
messages:
  - image: architecture.png
  - link:
      uri: https://example.com/handbook/architecture
      name: Architecture handbook
      description: The reasons behind each part.
  - user: Explain this diagram to {{ audience }}, by following one order from the browser to the database.
