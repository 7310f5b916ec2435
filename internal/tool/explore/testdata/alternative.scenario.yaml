description: Two orders differ only in the alternative that has held
deploy: [forget.bpel]
steps:
  - {post: unknown, as: wrong}
  - {post: open, body: {id: D-1, reviewers: 1}}
  - expect:
      oneOf:
        - {instances: [{variables: {count: 6}}], requests: {wrong: {refused: no process}}}
        - {instances: [{variables: {count: 4}}]}
  - {post: close, body: {id: D-1, reviewers: 1}}
  - {post: open, body: {id: D-2, reviewers: 1}}
  - {post: close, body: {id: D-2, reviewers: 1}}
