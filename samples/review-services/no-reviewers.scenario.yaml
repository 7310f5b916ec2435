description: A document without reviewers is not accepted
conflicts: both
steps:
  - post: review
    body: {documentId: D-1, document: Supplier contract, reviewer: []}
  - post: getResult
    body: {documentId: D-1}
    expect:
      reply:
        documentId: D-1
        accepted: false
  - expect:
      deadLetters: 0
      instances: [{process: Review, state: completed, variables: {numOfReviewers: 0}}]
