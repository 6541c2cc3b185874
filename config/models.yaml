# The models and their grids. docs/tuning.md describes them, and README.md the keys.
# `default` is for users' datasets, and `demo` for the demo. The others are the paper's (Appendices
# C and D): `large` for adult, bank, magic, mushroom and musk, `compas` for COMPAS, and `paper` for
# its datasets that have no grid of their own.
model_definitions:
  ADB:
    title: AdaBoost
    cost: 0.1
    estimator: modeltradeoff.learners.AdaBoostClassifier
    grids:
      paper: {n_estimators: [10, 30, 50], algorithm: [SAMME, SAMME.R]}
      compas: {n_estimators: [10, 15, 20, 25, 30], algorithm: [SAMME, SAMME.R]}
      default: {n_estimators: [50, 200], algorithm: [SAMME, SAMME.R]}
      demo: {n_estimators: [10, 30]}
  DTC:
    title: Decision tree
    cost: 0.1
    estimator: sklearn.tree.DecisionTreeClassifier
    grids:
      paper: {criterion: [gini, entropy], max_depth: [2, 3, 4, 5]}
      compas: {criterion: [gini, entropy], max_depth: [3, 4, 5, 6, 7, 8]}
      default: &tree {max_depth: [3, 5, 8, 12, null], min_samples_leaf: [1, 20]}
      demo: &tree_demo {max_depth: [3, 4, 5], min_samples_leaf: [50]}
  GNB:
    title: Gaussian naive Bayes
    cost: 0.02
    estimator: sklearn.naive_bayes.GaussianNB
    scale: true
    grids:
      paper: {var_smoothing: [1e-5, 1e-4, 1e-3]}
      compas: {var_smoothing: &tenths [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8]}
      default: {var_smoothing: [1e-9, 1e-3, 1e-2, 0.1, 1]}
  GP:
    title: Gaussian process
    cost: 0.3
    estimator: modeltradeoff.learners.GaussianProcessClassifier
    max_fit_rows: 30000  # the kernel of scaled rows is dense, and takes 1.8 GB
    scale: true
  KNN:
    title: Nearest neighbours
    cost: 0.2
    estimator: modeltradeoff.learners.KNeighborsClassifier
    scale: true
    grids:
      paper: &knn
        n_neighbors: [1, 2, 3, 4, 5]
        weights: [uniform, distance]
        metric: [euclidean, manhattan]
      compas: {<<: *knn, n_neighbors: [10, 20, 30, 40, 50]}
      default: &knn_default {n_neighbors: [5, 15, 45], weights: [uniform, distance], algorithm: [brute]}
      demo: &knn_demo {n_neighbors: [100], algorithm: [brute]}
  LR:
    title: Logistic regression
    cost: 0.3
    estimator: sklearn.linear_model.LogisticRegression
    scale: true
    grids:
      paper: &lr
        l1_ratio: [1, 0]  # the paper's penalties l1 and l2
        tol: [1e-5, 1e-4, 1e-3]
        solver: [newton-cg, lbfgs, liblinear, sag, saga]
      compas: {<<: *lr, tol: *tenths}
      default: {C: [0.01, 0.1, 1, 10], max_iter: [1000]}
      demo: {C: [0.01, 1]}
  LSVC:
    title: Linear support vector machine
    cost: 0.7
    estimator: sklearn.svm.LinearSVC
    scale: true
    params: {dual: true}  # scikit-learn's default at the time of the paper
    grids:
      paper: {loss: [hinge, squared_hinge], tol: [1e-5, 1e-4, 1e-3]}
      compas: {loss: [hinge, squared_hinge], tol: [1e-12, 1e-9, 1e-6, 1e-3]}
      default: {dual: [auto], C: [0.01, 0.1, 1]}
      demo: {dual: [auto], C: [0.01, 1]}
  MLP:
    title: Neural network
    cost: 1.5
    estimator: modeltradeoff.learners.MLPClassifier
    scale: true
    grids:
      paper: &mlp
        solver: [sgd, adam]
        alpha: [1e-4, 1e-3, 1e-2]
        activation: [logistic, relu]
        learning_rate: [constant, invscaling, adaptive]
      compas: {<<: *mlp, alpha: [1e-6, 1e-5, 1e-4, 1e-3, 1e-2]}
      default: &mlp_default {hidden_layer_sizes: [20, 100], alpha: [1e-4, 1e-2, 0.3]}
      demo: &mlp_demo {hidden_layer_sizes: [10], alpha: [1e-2, 0.3]}
  RBFSVC:
    title: Kernel support vector machine
    cost: 1
    estimator: modeltradeoff.learners.KernelSVC
    scale: true
    grids:
      paper: &svc {kernel: [poly, rbf], degree: [2, 3, 4, 5], gamma: [scale, auto]}
      default: &svc_default {C: [0.3, 1, 3, 10]}
      demo: &svc_demo {C: [0.3, 1]}
  RF:
    title: Random forest
    cost: 0.4
    estimator: sklearn.ensemble.RandomForestClassifier
    grids:
      paper: {n_estimators: [10, 30, 50], criterion: [gini, entropy], max_depth: [2, 3, 4]}
      compas:
        n_estimators: [10, 20, 30, 40, 50]
        criterion: [gini, entropy]
        max_depth: [3, 4, 5, 6, 7, 8]
      default: {min_samples_leaf: [1, 5]}
      demo: {n_estimators: [30], max_depth: [8], min_samples_leaf: [50]}
  HGB: &hgb
    title: Histogram gradient boosting
    cost: 0.3
    estimator: sklearn.ensemble.HistGradientBoostingClassifier
    run_on_paper_datasets: false
    params: {early_stopping: false}  # its random validation split would divide entities
    grids:
      default: {learning_rate: [0.03, 0.1], max_leaf_nodes: [7, 31]}
      demo: {max_iter: [40], max_leaf_nodes: [7], min_samples_leaf: [100]}
  BRCG:
    title: Boolean rule set by column generation
    cost: 0.8
    estimator: modeltradeoff.learners.RuleSetClassifier
    input: conditions
    interpretable: true
    params: {CNF: true, K: 10, D: 10, B: 5}
    grids:
      paper:
        lambda0: [5e-4, 1e-3, 5e-3]
        lambda1: [5e-4, 1e-3, 5e-3]
        iterMax: [100, 500, 1000]
        eps: [1e-6, 1e-3]
      small:
        lambda0: [1e-5, 1e-4, 1e-3]
        lambda1: [1e-5, 1e-4, 1e-3]
        iterMax: [100]
        eps: [1e-3, 1e-2]
      compas:
        CNF: [false]
        lambda0: [1e-4, 1e-3, 1e-2]
        lambda1: [1e-4, 1e-3, 1e-2]
        iterMax: [100]
        K: [5, 10]
        D: [5, 10]
        B: [5, 10]
        eps: [1e-6, 1e-4, 1e-2]
      default: {lambda0: [5e-4, 5e-3], lambda1: [5e-4], iterMax: [100]}
      demo: {lambda0: [2e-3], lambda1: [2e-3], iterMax: [20]}
  CORELS:
    title: Certifiably optimal rule list
    cost: 0.2
    estimator: modeltradeoff.learners.RuleListClassifier
    input: conditions
    interpretable: true
    params: {n_iter: 10000, max_card: 2}
    grids:
      paper:
        c: [1e-6, 1e-5, 5e-5, 1e-4, 5e-4, 1e-3]
        min_support: [1e-6, 1e-5, 5e-5, 1e-4, 5e-4]
      large: {c: [0.025, 0.05, 0.075], min_support: [0.01, 0.025]}
      compas: {c: [1e-12, 1e-9, 1e-6, 1e-3], min_support: [1e-12, 1e-9, 1e-6, 1e-3]}
      default: {c: [0.001, 0.005, 0.025], min_support: [0.01]}
      demo: {c: [0.002], min_support: [0.01]}
  EBM: &ebm
    title: Explainable boosting machine
    cost: 0.5
    estimator: interpret.glassbox.ExplainableBoostingClassifier
    interpretable: true
    params: {min_samples_leaf: 2}
    grids:
      paper:
        inner_bags: [50, 100]
        outer_bags: [50, 100]
        learning_rate: [0.1]
        feature_types: [quantile]  # the paper's `binning`
        interactions: [2]
        max_rounds: [100]
        max_leaves: [7]
      compas: &ebm_compas
        inner_bags: [50, 100]
        outer_bags: [50, 100]
        learning_rate: [0.001, 0.01, 0.1]
        feature_types: [uniform, quantile, rounded_quantile]
        interactions: [1, 2]
        max_rounds: [500]
        max_leaves: [3, 5, 7]
      default: &ebm_default {learning_rate: [0.05], interactions: [5], max_rounds: [500]}
      demo: &ebm_demo {learning_rate: [0.1], interactions: [0], max_rounds: [50], smoothing_rounds: [0]}
  OSDT:
    title: Optimal sparse decision tree
    cost: 0.1
    estimator: modeltradeoff.learners.OptimalTreeClassifier
    input: conditions
    interpretable: true
    grids:
      paper: &osdt_small
        lamb: [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025]
        max_depth: [2, 3, 4]
        max_leaves: [3, 5, 7]
      large: {<<: *osdt_small, lamb: [0.005, 0.01, 0.05]}
      compas: {lamb: [1e-9, 1e-6, 1e-3], max_depth: [3, 4], max_leaves: [3, 4, 5]}
      default: {lamb: [0.0005, 0.002, 0.01], max_depth: [3, 4], max_leaves: [5, 9]}
      demo: {lamb: [0.002, 0.01], max_depth: [3], max_leaves: [5]}
  SLIM: &slim
    title: Sparse linear model with integer weights
    cost: 0.4
    estimator: modeltradeoff.learners.IntegerLinearClassifier
    input: conditions
    interpretable: true
    grids:
      paper:  # reconstructed: the paper's list is unreadable in places
        alpha: [1e-9, 5e-9, 1e-8, 5e-8, 1e-7, 5e-7, 1e-6, 5e-6, 1e-5, 5e-5, 1e-4, 5e-4, 1e-3, 5e-3,
                0.01, 0.05, 0.1, 0.5, 1, 1.25, 1.5, 1.75, 2, 2.25]
      compas: &slim_compas
        alpha: [1e-6, 5e-6, 1e-5, 5e-5, 1e-4, 5e-4, 1e-3, 5e-3, 0.01, 0.05,
                0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]
      default: &slim_default {alpha: [1e-3, 0.1, 1, 10]}
      demo: &slim_demo {alpha: [1]}

  ADBR:
    title: AdaBoost
    cost: 1.8
    task: regression
    estimator: sklearn.ensemble.AdaBoostRegressor
    grids:
      paper:
        n_estimators: [10, 15, 20, 25]
        loss: [linear, square, exponential]
        learning_rate: [0.01, 0.1, 0.2, 0.3, 0.4, 0.5]
      default: {n_estimators: [10, 50], learning_rate: [0.03, 0.3, 1]}
      demo: {n_estimators: [10], learning_rate: [0.01]}
  BR:
    title: Bayesian ridge regression
    cost: 0.4
    task: regression
    estimator: sklearn.linear_model.BayesianRidge
    scale: true
    grids:
      paper:
        max_iter: [50, 100]
        tol: [1e-3, 1e-2, 0.1, 0.2, 0.3]
        alpha_1: &priors [1e-10, 1e-8, 1e-6, 1e-4, 1e-2, 1e-1]
        alpha_2: *priors
        lambda_1: *priors
        lambda_2: *priors
  DTR:
    title: Decision tree
    cost: 0.2
    task: regression
    estimator: sklearn.tree.DecisionTreeRegressor
    grids:
      paper:
        criterion: [squared_error, friedman_mse, absolute_error, poisson]
        splitter: [best, random]
        max_depth: [3, 4, 5, 6, 7]
      default: *tree
      demo: *tree_demo
  GPR:
    title: Gaussian process
    cost: 0.1
    task: regression
    estimator: modeltradeoff.learners.GaussianProcessRegressor
    max_fit_rows: 10000
    scale: true
    grids:
      paper: {}
      default: {alpha: [0.1, 1]}
  KNR:
    title: Nearest neighbours
    cost: 0.2
    task: regression
    estimator: modeltradeoff.learners.KNeighborsRegressor
    scale: true
    grids:
      paper: {<<: *knn, n_neighbors: [30, 50, 70, 90]}
      default: *knn_default
      demo: *knn_demo
  Lasso:
    title: Lasso
    cost: 2.3
    task: regression
    estimator: sklearn.linear_model.Lasso
    scale: true
    grids:
      paper:
        alpha: &decades [1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 0.1, 1, 10, 1e2, 1e3, 1e4, 1e5, 1e6]
        <<: &linear {fit_intercept: [true, false], normalize: [true, false]}
        max_iter: [1000, 10000]
        tol: [1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1]
        selection: [cyclic, random]
      default: {alpha: [1e-4, 1e-3, 1e-2, 0.1, 1]}
      demo: {alpha: [1e-3, 1e-2]}
  LinearR:
    title: Linear regression
    cost: 0.02
    task: regression
    estimator: sklearn.linear_model.LinearRegression
    grids:
      paper: *linear
  MLPR:
    title: Neural network
    cost: 1.2
    task: regression
    estimator: modeltradeoff.learners.MLPRegressor
    scale: true
    grids:
      paper:
        <<: *mlp
        hidden_layer_sizes: [10, 20, 30, 40, 50, 60]
        alpha: [1e-5, 1e-4, 1e-3, 1e-2]
      default: *mlp_default
      demo: *mlp_demo
  RFR:
    title: Random forest
    cost: 4
    task: regression
    estimator: sklearn.ensemble.RandomForestRegressor
    grids:
      paper:
        n_estimators: [50, 100, 150]
        criterion: [squared_error, absolute_error, poisson]
        max_depth: [3, 6, 9, 12, 15, 18]
      default: {min_samples_leaf: [1, 5, 20]}
      demo: {n_estimators: [30], max_depth: [6], min_samples_leaf: [50], max_features: [0.5]}
  Ridge:
    title: Ridge regression
    cost: 0.05
    task: regression
    estimator: sklearn.linear_model.Ridge
    scale: true
    grids:
      paper:
        <<: *linear
        alpha: *decades
        tol: [1e-12, 1e-11, 1e-10, 1e-9, 1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1]
      default: {alpha: [0.1, 1, 10, 100, 1000]}
      demo: {alpha: [1, 1000]}
  SVR:
    title: Kernel support vector machine
    cost: 0.5
    task: regression
    estimator: modeltradeoff.learners.KernelSVR
    scale: true
    grids:
      paper: {<<: *svc, degree: [1, 2, 3, 4, 5]}
      default: *svc_default
      demo: *svc_demo
  HGBR:
    <<: *hgb
    task: regression
    estimator: sklearn.ensemble.HistGradientBoostingRegressor
  EBMR:
    <<: *ebm
    cost: 2.6
    task: regression
    estimator: interpret.glassbox.ExplainableBoostingRegressor
    grids: {paper: *ebm_compas, default: *ebm_default, demo: *ebm_demo}
  SLIMR:
    <<: *slim
    cost: 0.3
    task: regression
    estimator: modeltradeoff.learners.IntegerLinearRegressor
    grids: {paper: *slim_compas, default: *slim_default, demo: *slim_demo}

  ImputedSVM:  # the FICO model of the ViCE study
    title: Linear support vector machine with gaps filled in
    estimator: modeltradeoff.learners.ImputedLinearSVC
    input: original
    interpretable: true
    run_by_default: false
    grid: {C: [0.001, 1]}
    params:
      regressed: [ExternalRiskEstimate]
      # The monotonic directions of FICO's data dictionary, towards "Good".
      up: [ExternalRiskEstimate, MSinceOldestTradeOpen, MSinceMostRecentTradeOpen, AverageMInFile,
           NumSatisfactoryTrades, PercentTradesNeverDelq, MSinceMostRecentDelq,
           MaxDelq2PublicRecLast12M, MaxDelqEver, MSinceMostRecentInqexcl7days]
      down: [NumTrades60Ever2DerogPubRec, NumTrades90Ever2DerogPubRec, NumTradesOpeninLast12M,
             NumInqLast6M, NumInqLast6Mexcl7days, NetFractionRevolvingBurden,
             NetFractionInstallBurden, NumBank2NatlTradesWHighUtilization]

  # imodels' own. Without a commercial solver its SLIM rounds an ordinary fit.
  SLIMClassifier:
    <<: *slim
    title: imodels' SLIM
    estimator: imodels.SLIMClassifier
    run_by_default: false
  SLIMRegressor:
    <<: *slim
    title: imodels' SLIM
    task: regression
    estimator: imodels.SLIMRegressor
    run_by_default: false
    grids: {paper: *slim_compas, default: *slim_default, demo: *slim_demo}
  FastRiskScoreClassifier:  # stops on wall time, and compiles for minutes on first use
    title: imodels' risk score
    estimator: imodels.FastRiskScoreClassifier
    input: conditions
    interpretable: true
    run_by_default: false
    grid: {k: [5, 10]}
