# The paper's figures. Each is a target: `snakemake fig09`.
figures:
  fig02:
    caption: Cross-validated accuracy of standard and interpretable models.
    chapter: The tradeoff
    view: cv_scores
    dataset: [adult, bank, magic, mushroom, musk, german, fico, fico_binary]
    columns: 3
  fig03:
    caption: Agreement between the models, and with the true labels (Y), on binary FICO.
    chapter: The tradeoff
    view: agreement
    dataset: fico_binary
  fig04:
    caption: Two linear models of equal accuracy, and the four regions that they make.
    chapter: The tradeoff
    view: two_lines
  fig05:
    caption: A CORELS meta-model of where BRCG predicts “bad” and OSDT “good” (01), on binary FICO.
    chapter: Meta-models
    view: meta_model
    dataset: fico_binary
    pair: [BRCG, OSDT]
    options: {learner: corels, joint: "01"}
  fig06:
    caption: A CORELS meta-model of where BRCG predicts “good” and OSDT “bad” (10), on binary FICO.
    chapter: Meta-models
    view: meta_model
    dataset: fico_binary
    pair: [BRCG, OSDT]
    options: {learner: corels, joint: "10"}
  fig07:
    caption: A BRCG meta-model of where LSVC predicts “bad” and SLIM “good” (01), on binary FICO.
    chapter: Meta-models
    view: meta_model
    dataset: fico_binary
    pair: [LSVC, SLIM]
    options: {learner: brcg, joint: "01"}
  fig08:
    caption: A BRCG meta-model of where LSVC predicts “good” and SLIM “bad” (10), on binary FICO.
    chapter: Meta-models
    view: meta_model
    dataset: fico_binary
    pair: [LSVC, SLIM]
    otherwise: [LSVC, BRCG]
    options: {learner: brcg, joint: "10"}
  fig09:
    caption: The principal components of the models' predictions on Adult.
    chapter: Landscapes
    view: landscape
    dataset: adult
  table1:
    caption: The coordinates of Figure 9.
    chapter: Landscapes
    view: landscape
    dataset: adult
  fig10:
    caption: Ward's clustering of the models' predictions on Adult, Bank Marketing and Magic.
    chapter: Landscapes
    view: dendrogram
    dataset: [adult, bank, magic]
    columns: 3
  fig11:
    caption: The density of each joint label of GNB and OSDT on Magic, then with two clusters.
    chapter: Confusion maps
    view: density
    dataset: magic
    pair: [GNB, OSDT]
    options: {clusters: 2}
  fig12:
    caption: Metrics by model and k-means cluster on Magic. Recall is the true positive rate.
    chapter: Comparative matrices
    view: clusters
    dataset: magic
  fig13:
    caption: Test accuracy on COMPAS.
    chapter: COMPAS
    view: scores
    dataset: compas
  fig14:
    caption: Agreement between the six best classifiers on COMPAS.
    chapter: COMPAS
    view: agreement
    dataset: compas
    best: 6
  fig15:
    caption: >-
      A CORELS meta-model of where ADB predicts “no arrest” and KNN “new arrest” (01), on COMPAS.
    chapter: COMPAS
    view: meta_model
    dataset: compas
    pair: [ADB, KNN]
    options: {learner: corels, joint: "01"}
  fig16:
    caption: >-
      A BRCG meta-model of where MLP predicts “no arrest” and KNN “new arrest” (01), on COMPAS.
    chapter: COMPAS
    view: meta_model
    dataset: compas
    pair: [MLP, KNN]
    options: {learner: brcg, joint: "01"}
  fig17:
    caption: >-
      An OSDT meta-model of where ADB predicts “new arrest” and LR “no arrest” (10), on COMPAS.
    chapter: COMPAS
    view: meta_model
    dataset: compas
    pair: [ADB, LR]
    options: {learner: osdt, joint: "10"}
  fig18:
    caption: Cross-validated mean squared error of the regressors on COMPAS.
    chapter: COMPAS
    view: cv_scores
    dataset: compas_regression
  fig19:
    caption: Agreement on low, medium and high between the six best regressors on COMPAS.
    chapter: COMPAS
    view: agreement
    dataset: compas_regression
    best: 6
  fig20:
    caption: A CORELS meta-model of where Ridge predicts low and MLPR medium (LM), on COMPAS.
    chapter: COMPAS
    view: meta_model
    dataset: compas_regression
    pair: [Ridge, MLPR]
    otherwise: [RFR, Ridge]
    options: {learner: corels, joint: "LM"}
  fig21:
    caption: A BRCG meta-model of where BR predicts low and MLPR medium (LM), on COMPAS.
    chapter: COMPAS
    view: meta_model
    dataset: compas_regression
    pair: [BR, MLPR]
    otherwise: [SVR, BR]
    options: {learner: brcg, joint: "LM"}
  fig22:
    caption: An OSDT meta-model of where LinearR predicts high and MLPR medium (HM), on COMPAS.
    chapter: COMPAS
    view: meta_model
    dataset: compas_regression
    pair: [LinearR, MLPR]
    otherwise: [LinearR, ADBR]
    options: {learner: osdt, joint: "HM"}
  fig23:
    caption: Agreement between the models on the other datasets.
    chapter: Comparative matrices
    view: agreement
    dataset: [adult, bank, magic, mushroom, musk, german, fico]
    columns: 2
  fig24:
    caption: Agreement and mutual information on binary FICO.
    chapter: Comparative matrices
    view: [agreement, information]
    dataset: fico_binary
  fig25:
    caption: >-
      An OSDT meta-model of where RBFSVC predicts “subscribes” and DTC “declines” (10), on Bank.
    chapter: Meta-models
    view: meta_model
    dataset: bank
    pair: [RBFSVC, DTC]
    otherwise: [DTC, RF]
    options: {learner: osdt, joint: "10"}
  fig26:
    caption: >-
      An OSDT meta-model of where RBFSVC predicts “declines” and DTC “subscribes” (01), on Bank.
    chapter: Meta-models
    view: meta_model
    dataset: bank
    pair: [RBFSVC, DTC]
    options: {learner: osdt, joint: "01"}
  fig27:
    caption: >-
      An EBM meta-model of where RBFSVC predicts “declines” and DTC “subscribes” (01), on Bank.
    chapter: Meta-models
    view: meta_model
    dataset: bank
    pair: [RBFSVC, DTC]
    options: {learner: ebm, joint: "01"}
  fig28:
    caption: Each model's predictions on the principal components of Adult.
    chapter: Landscapes
    view: panels
    dataset: adult
  fig29:
    caption: Every candidate of three grids on German Credit, by its test predictions.
    chapter: Landscapes
    view: candidates
    dataset: german
    models: [KNN, MLP, RF]
  fig30:
    caption: The principal components of the standardised confusion matrices on Magic.
    chapter: Landscapes
    view: landscape
    dataset: magic
    options: {by: confusion}
  fig31:
    caption: The rows of each joint label of GNB and OSDT on Magic, then the mismatches alone.
    chapter: Confusion maps
    view: [scatter, mismatches]
    dataset: magic
    pair: [GNB, OSDT]
    columns: 2
  fig32:
    caption: The joint labels of GNB and OSDT on Magic, with the features as arrows.
    chapter: Confusion maps
    view: biplot
    dataset: magic
    pair: [GNB, OSDT]
  fig33:
    caption: Test accuracy by model and preprocessing on Magic.
    chapter: Comparative matrices
    view: preprocessing
    dataset: magic
  fig34:
    caption: Ward's clustering of the confusion matrices on Adult, Bank Marketing and Magic.
    chapter: Landscapes
    view: dendrogram
    dataset: [adult, bank, magic]
    columns: 3
    options: {by: confusion}
  fig35:
    caption: Ward's clustering of sampled ROC curves on Adult, Bank Marketing and Magic.
    chapter: Landscapes
    view: dendrogram
    dataset: [adult, bank, magic]
    columns: 3
    options: {by: roc}
  fig36:
    caption: Each regressor's predictions by true decile on COMPAS.
    chapter: COMPAS
    view: by_target
    dataset: compas_regression
