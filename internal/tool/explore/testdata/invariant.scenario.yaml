description: Only an early commit shows a value that the process then forgets
deploy: [forget.bpel]
invariants:
  - {description: The count is never 3, never: $count = 3}
steps:
  - {post: open, body: {id: D-1, reviewers: 1}}
  - {post: close, body: {id: D-1, reviewers: 1}}
