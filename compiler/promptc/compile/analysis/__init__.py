"""What the build can know about a prompt before anybody asks for it, and the mistakes that this shows.

`templates` takes each of a prompt's templates through three stages. A new check goes where its mistake can first be
seen. It says where the mistake is and shows the right form, and does not translate what was typed. Prefer one message
with an example to a message for each way of going wrong.

| The mistake is in | Stage | Module |
|---|---|---|
| A tag that cannot be parsed | `parsing/` | `errors`; `blocks` if it is about which tag opens or closes which |
| A keyword or a brace that is misspelt | | `respelling` |
| A tag that is parsed as something else | | `misread` |
| A name, a key, or a filter's name or call | `tags/` | `unknown_names`, `keys`, `calls` |
| What is done with a value | | `numbers`, `arithmetic`, `comparisons`, `conditions`, `loops`, `filters`, `printing` |
| What a table's column is compared with or ordered by | | `columns` |
| Text that is sent as it stands | `prose/` | `blanks`, `conditions`, `calculations`, `commands`, `unfilled` |
| What an argument's words say of it | Before them | `descriptions`; its keys are checked in `compile/arguments` |

In `tags/`, `statements` and `expressions` walk the tree and call the others, and `partials` reads the files that a tag
names. A check is a function that takes a `Context`, called `here`, through which it reports and gets its fixes. The
other modules report nothing:

| Module | Knows |
|---|---|
| `scope`, `shapes` | Which names there are, and what is known of each value |
| `guards`, `contradictions` | The conditions under which a place is reached, and whether they can all hold |
| `doubts` | What only a trial rendering can settle |
| `spelling` | Which known name a word was likely meant as |
| `tag_fixes`, `argument_fixes` | How to mend a template, and the `arguments` above it |

Imports run one way, in the order that `pyproject.toml` gives.
"""
