description: The comment of a verdict is kept when the deadline ends the other review
steps:
  - post: review
    body: {documentId: D-1, document: Supplier contract, reviewer: [legal, finance]}
  - post: submitReview
    body: {documentId: D-1, reviewer: legal, accept: false, comment: Clause 7 is missing}
  - wait: P7D
  - post: getResult
    body: {documentId: D-1}
    expect:
      reply:
        accepted: false
        review:
          - {reviewer: legal, accept: false, comment: Clause 7 is missing}
          - {reviewer: finance}
