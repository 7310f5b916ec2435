description: Two instances start at the same time
deploy: [../../../../testdata/mistakes/lost-update/broken.bpel]
steps:
  - together:
      - {post: open, body: {id: D-1, reviewers: 1}}
      - {post: open, body: {id: D-2, reviewers: 1}}
