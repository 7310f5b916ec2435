description: Three branches change one variable
deploy: [flow.bpel]
steps:
  - {post: open, body: {id: D-1, reviewers: 1}}
