title: Review against the style guide
description: Review code against the team's guide for its language.
tags: [engineering]
aliases: [style_review]
meta:
  owner: platform team
arguments:
  code: The code to review.
  language:
    description: Which guide to use.
    choices: [python, go]
    default: python
messages:
  - resource: guides/{{ language }}.md
  - resource: {file: guides/general.md, uri: "style://general", mime_type: text/markdown}
  - user: |
      Review this code against the two guides above. Quote the rule for each point you raise.

      ```{{ language }}
      {{ code }}
      ```
examples:
  - name: Go
    arguments: {code: "x := 1", language: Go}
    contains: "```go"
