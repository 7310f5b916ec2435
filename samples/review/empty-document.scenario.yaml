description: The result for a document without text is the declared fault
steps:
  - post: review
    body: {documentId: D-1, document: " ", reviewer: [legal]}
  - post: submitReview
    body: {documentId: D-1, reviewer: legal, accept: true}
  - post: getResult
    body: {documentId: D-1}
    expect: {fault: emptyDocument}
  - expect:
      instances: [{process: Review, state: completed}]
