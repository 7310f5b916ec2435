description: A message may come before its instance
deploy: [../../../../testdata/mistakes/lost-update/broken.bpel]
steps:
  - together:
      - {post: open, body: {id: D-1, reviewers: 1}}
      - {post: add, body: {id: D-1, index: 1}}
