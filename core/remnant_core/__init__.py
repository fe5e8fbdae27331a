"""Events, fact rules, retrieval, model clients and stores: what the API and the workers share."""
