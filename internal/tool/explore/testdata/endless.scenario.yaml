description: A loop counts for ever
deploy: [endless.bpel]
steps:
  - {post: open, body: {id: D-1, reviewers: 1}}
