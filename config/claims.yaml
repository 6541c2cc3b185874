# What the paper reads from each figure. The report checks each reading on the run's own results.
figures:
  fig02:
    claim:
      text: The best models of a dataset are often about equally accurate.
      check: check_best_scores_close
  fig03:
    claim:
      text: Several models share the highest accuracy, and yet predict differently.
      check: check_close_models_disagree
  fig04:
    claim:
      text: Two models of equal accuracy can make opposite predictions in whole regions.
      check: check_two_lines
  fig05:
    claim:
      text: One rule, on the risk estimate and delinquency, is an accurate proxy for this mismatch.
      check: check_meta_model
      options: {features: &risk_and_delinquency [ExternalRiskEstimate, MSinceMostRecentDelq]}
  fig06:
    claim:
      text: One rule, on the risk estimate and delinquency, explains the opposite mismatch too.
      check: check_meta_model
      options: {features: *risk_and_delinquency}
  fig07:
    claim:
      text: >-
        Two rules, on the risk estimate, the last inquiry and the months in file, explain this
        mismatch.
      check: check_meta_model
      options: {features: [ExternalRiskEstimate, MSinceMostRecentInqexcl7days, AverageMInFile]}
  fig08:
    claim:
      text: One rule, on trades with a balance, delinquency and inquiries, explains this mismatch.
      check: check_meta_model
      options:
        features: [PercentTradesWBalance, MSinceMostRecentDelq, MSinceMostRecentInqexcl7days]
  fig09:
    claim:
      text: >-
        Models of similar structure lie together: EBM with ADB, RBFSVC with KNN, and BRCG with OSDT.
      check: check_groups_close
      options: {groups: [[EBM, ADB], [RBFSVC, KNN], [BRCG, OSDT]]}
  table1:
    claim:
      text: BRCG and OSDT have the same coordinates, because they make the same predictions.
      check: check_models_agree
      options: {models: [BRCG, OSDT], min_agreement: 0.999}
  fig10:
    claim:
      text: On Adult, BRCG and OSDT cluster with DTC, and SLIM with LR, EBM and ADB.
      check: check_groups_close
      options: {groups: [[BRCG, OSDT, DTC], [SLIM, LR, EBM, ADB]]}
  fig11:
    claim:
      text: The two mismatches have regions of their own, so they affect different kinds of rows.
      check: check_mismatches_separate
  fig12:
    claim:
      text: Some clusters are hard for most models, and which model does better varies by cluster.
      check: check_clusters_differ
  fig13:
    claim:
      text: ADB, MLP, LSVC, LR, RF and KNN do best, with a test accuracy of 0.66 or more.
      check: check_top_models
      options: {models: [ADB, MLP, LSVC, LR, RF, KNN]}
  fig14:
    claim:
      text: Some of the best models are alike, and others differ on up to 5% of defendants.
      check: check_close_models_disagree
      options: {min_disagreement: 0.025}
  fig15:
    claim:
      text: The two differ on defendants aged 21 to 22 with a felony charge and one prior charge.
      check: check_meta_model
      options: {features: &age_charge_priors [age, charge, priors]}
  fig16:
    claim:
      text: Two rules, on sex, age, the charge and prior charges, explain this mismatch.
      check: check_meta_model
      options: {features: &sex_age_charge_priors [sex, age, charge, priors]}
  fig17:
    claim:
      text: Two leaves, on age, prior charges, the charge and sex, explain this mismatch.
      check: check_meta_model
      options: {features: *sex_age_charge_priors}
  fig18:
    claim:
      text: LinearR, BR, Ridge, Lasso, EBMR and MLPR have the smallest errors.
      check: check_top_models
      options: {models: [LinearR, BR, Ridge, Lasso, EBMR, MLPR]}
  fig19:
    claim:
      text: The four linear models give almost the same bands, and the other two differ from them.
      check: check_models_agree
      options: {models: [LinearR, BR, Ridge, Lasso], min_agreement: 0.98}
  fig20:
    claim:
      text: The two differ on people aged 23 to 25 with two or three priors and a felony charge.
      check: check_meta_model
      options: {features: *age_charge_priors}
  fig21:
    claim:
      text: A short rule set picks out the defendants on whom the two differ.
      check: check_meta_model
  fig22:
    claim:
      text: A small tree, on the juvenile record, age and prior charges, explains this mismatch.
      check: check_meta_model
      options: {features: [juvenile_misdemeanor, age, priors]}
  fig23:
    claim:
      text: On the other datasets too, models of similar accuracy predict differently.
      check: check_close_models_disagree
  fig24:
    claim:
      text: Mutual information gives the same picture as agreement.
      check: check_matrices_correlate
  fig25:
    claim:
      text: A small tree, on the last campaign, employment and duration, explains this mismatch.
      check: check_meta_model
      options: {features: [poutcome, nr.employed, duration]}
  fig26:
    claim:
      text: A small tree explains the opposite mismatch too.
      check: check_meta_model
  fig27:
    claim:
      text: An EBM identifies this mismatch very accurately, and the call's duration matters.
      check: check_meta_model
      options: {features: [duration]}
  fig28:
    claim:
      text: >-
        GP tends to predict the negative class and RBFSVC the positive one. (The authors' code swaps
        the two classes in this figure's legend.)
      check: check_positive_rates
      options: {low: GP, high: RBFSVC}
  fig29:
    claim:
      text: Candidates of one family tend to lie together.
      check: check_families_cluster
  fig30:
    claim:
      text: Models that lie close together perform about equally well.
      check: check_neighbors_perform_alike
  fig31:
    claim:
      text: The two mismatches lie mostly apart, on either side of the first component.
      check: check_mismatches_separate
      options: {axes: [x]}
  fig32:
    claim:
      text: Large fWidth, fLength, fSize and fDist go with the joint label 01.
      check: check_features_high
      options: {features: [fWidth, fLength, fSize, fDist], joint: [0, 1]}
  fig33:
    claim:
      text: >-
        Linear models do better on discretized features, the normalizer does poorly, and no
        preprocessing is best for every model.
      check: check_preprocessing
      options: {linear_models: [LR, LSVC]}
  fig34:
    claim:
      text: Clustering confusion matrices groups the models by their overall performance.
      check: check_neighbors_perform_alike
  fig35:
    claim:
      text: Clustering ROC curves groups the models by their overall performance.
      check: check_neighbors_perform_alike
  fig36:
    claim:
      text: Every model is biased towards the average decile.
      check: check_predictions_shrink
