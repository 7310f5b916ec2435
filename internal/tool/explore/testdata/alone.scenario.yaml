description: One message starts an instance, which then waits
deploy: [timer.bpel]
steps:
  - {post: open, body: {id: D-1, reviewers: 1}}
