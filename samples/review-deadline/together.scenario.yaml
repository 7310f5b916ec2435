description: Three verdicts arrive just at the deadline, so any of them may be too late
steps:
  - post: review
    body: {documentId: D-1, document: Supplier contract, reviewer: [legal, finance, security]}
  - together:
      - wait: P7D
      - post: submitReview
        body: {documentId: D-1, reviewer: legal, accept: true}
      - post: submitReview
        body: {documentId: D-1, reviewer: finance, accept: true}
      - post: submitReview
        body: {documentId: D-1, reviewer: security, accept: true}
  - post: getResult
    body: {documentId: D-1}
    expect:
      reply:
        documentId: D-1
        review:
          - {reviewer: legal}
          - {reviewer: finance}
          - {reviewer: security}
  - expect:
      instances: [{process: Review, state: completed}]
