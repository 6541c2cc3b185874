# How closely the paper's search is followed. The report prints every reason.
protocols:
  fast:
    description: >-
      The paper's grids and 5-fold cross-validation, except where that is ruinous. Every winner has
      all five folds and is refitted on all training rows.
    departures:
      - models: [EBM, EBMR, ebm]
        params: {inner_bags: 0, outer_bags: 2}
        reason: >-
          Boosting machines average 2 outer bags and no inner bags. The paper's 50 to 100 of each
          would take days.
      - models: [RBFSVC, SVR]
        sample_rows: 2000
        sample_params: {max_iter: 20000}
        finalists: 3
        params: {max_iter: 200000}
        reason: >-
          Kernel machines are compared on 2,000 rows of each fold within 20,000 iterations. The best
          3 then meet on one whole fold, and are fitted within 200,000 iterations. Polynomial kernels
          on unscaled data may never converge, and a candidate that reaches its limit cannot win.
      - models: [LR]
        paper_only: true
        sample_rows: 2000
        reason: >-
          Logistic regressions are compared on 2,000 rows of each fold, because most of their solvers
          run every iteration without converging on unscaled data.
      - models: [MLP, MLPR, LR, RF, RFR, BRCG, SLIM, EBM, EBMR, brcg, ebm]
        race: [6, 3]
        race_from_rows: 1000
        reason: >-
          From 1,000 training rows up, only the best 6 fits of a slow model get a second fold, and
          only the best 3 get the rest.
      - &smallest
        models: [corels, brcg, osdt]
        one_standard_error: true
        reason: >-
          A meta-model exists to be read, so it is the smallest candidate within one standard error
          of the best. The paper takes the best.
      - &disjunctive
        models: [brcg]
        reason: >-
          A rule set as a meta-model is in disjunctive form (the target if ANY rule holds), as in
          every such figure of the paper, although its grid says CNF.

  literal:
    description: The paper's grids to the letter, for a cluster.
    retune_preprocessing: true
    departures:
      - models: [BRCG, brcg]
        estimator: modeltradeoff.learners.AIX360RuleSetClassifier
        shards: 30
        slowdown: 1000
        reason: Rule sets are fitted by aix360, as in the paper.
      - models: [RBFSVC, SVR]
        params: {max_iter: 10000000}
        shards: 50
        slowdown: 1000
        reason: >-
          Kernel machines stop after 10,000,000 iterations, because polynomial kernels on unscaled
          data may never converge. A candidate that reaches the limit cannot win.
      - {models: [EBM, EBMR, ebm], params: {n_jobs: 10}, shards: 20, slowdown: 1000}
      - {models: [MLP], estimator: sklearn.neural_network.MLPClassifier, shards: 6, slowdown: 30}
      - {models: [MLPR], estimator: sklearn.neural_network.MLPRegressor, shards: 6, slowdown: 30}
      - *smallest
      - *disjunctive
