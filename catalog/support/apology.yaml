title: Apology
description: Write a short apology.
deprecated: Use reply, which follows the refund policy.
tags: [support]
arguments:
  problem: What went wrong.
template: "Write a two-sentence apology from {{ company }} for this: {{ problem }}"
