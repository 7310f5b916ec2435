description: A handler calls a mock
deploy: [../../../../testdata/mistakes/no-final-receive/broken.bpel]
partners:
  reviewer.review: [{reply: {id: D-1, index: 0}}]
steps:
  - {post: open, body: {id: D-1, reviewers: 1}}
  - expect: {instances: [{state: completed, variables: {count: 1}}]}
