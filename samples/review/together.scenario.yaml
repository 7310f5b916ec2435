description: Three verdicts arrive at the same time, and all count
steps:
  - post: review
    body: {documentId: D-1, document: Supplier contract, reviewer: [legal, finance, security]}
  - together:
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
        accepted: true
        review:
          - {reviewer: legal, accept: true}
          - {reviewer: finance, accept: true}
          - {reviewer: security, accept: true}
  - expect:
      deadLetters: 0
      instances: [{process: Review, state: completed, variables: {activeReviews: 0}}]
