description: Only one message lacks an idempotency key
deploy: [../../../../testdata/mistakes/lost-update/repaired.bpel]
steps:
  - {post: open, body: {id: D-1, reviewers: 2}, key: open}
  - {post: add, body: {id: D-1, index: 1}, key: first}
  - {post: add, body: {id: D-1, index: 2}}
  - expect: {instances: [{state: running, variables: {count: 2}}]}
