# The numbers of He and Shaposhnik (2023) that the scorecard sets ours beside.
paper:
  accuracy:
    adult:
      {ADB: .862, DTC: .839, GNB: .800, GP: .699, KNN: .789, LR: .850, LSVC: .790, MLP: .789,
       RBFSVC: .791, RF: .819, BRCG: .835, CORELS: .807, EBM: .872, OSDT: .835, SLIM: .844}
    magic:
      {ADB: .839, DTC: .830, GNB: .731, GP: .777, KNN: .810, LR: .789, LSVC: .748, MLP: .843,
       RBFSVC: .823, RF: .829, BRCG: .792, CORELS: .752, EBM: .865, OSDT: .788, SLIM: .832}
    fico_binary:
      {ADB: .742, DTC: .717, GNB: .690, GP: .731, KNN: .692, LR: .737, LSVC: .735, MLP: .738,
       RBFSVC: .730, RF: .716, BRCG: .615, CORELS: .709, EBM: .740, OSDT: .709, SLIM: .535}
    fico_slides: {ImputedSVM: .748}  # from Gomez's slides on ViCE
  cv_mse:  # Figure 18, in which DTR's value cannot be read
    compas_regression:
      {ADBR: 5.117, SLIMR: 4.957, SVR: 4.921, RFR: 4.758, GPR: 4.753, KNR: 4.739, LinearR: 4.678,
       BR: 4.675, Ridge: 4.675, Lasso: 4.674, EBMR: 4.667, MLPR: 4.65}
  agreement:  # the cells of Figure 3 that the text quotes
    fig03: {LR MLP: .98, ADB Y: .74, LR Y: .74, LSVC Y: .74, MLP Y: .74, EBM Y: .74}
  table1:
    {Y: [-9.77, 8.15], ADB: [-13.44, 1.56], DTC: [-8.51, -2.72], GNB: [10.54, -8.76],
     GP: [14.82, 29.28], KNN: [13.52, -1.14], LR: [-13.01, -0.38], LSVC: [14.69, -4.54],
     MLP: [11.29, -8.83], RBFSVC: [14.59, -3.26], RF: [4.3, -2.96], BRCG: [-9.44, -3.45],
     CORELS: [4.65, -5.09], EBM: [-13.41, 2.42], OSDT: [-9.44, -3.45], SLIM: [-11.4, 3.17]}
  confusion:  # true negatives, false positives, false negatives, true positives
    fig05: [1608, 15, 0, 352]
    fig06: [1692, 0, 76, 207]
    fig07: [1069, 122, 75, 709]
    fig08: [1827, 20, 47, 81]
    fig15: [1213, 4, 8, 19]
    fig16: [1217, 2, 6, 19]
    fig17: [1210, 5, 8, 21]
    fig20: [1215, 5, 6, 18]
    fig21: [1218, 2, 6, 18]
    fig22: [1219, 2, 0, 23]
    fig25: [8135, 2, 17, 84]
    fig26: [7600, 134, 179, 325]
    fig27: [7727, 7, 10, 494]
  # Optional: from the directory that MODELTRADEOFF_AUTHORS names, or else downloaded.
  authors:
    adult:
      name: Adult_testdata_and_prediction.csv
      sha256: 27b87f99a3b65b192933c6f42604f30ac5f0ded53a0d467681868543782f71c7
      sources:
        - https://raw.githubusercontent.com/zhesimon/ComparativeMetaModels/612722cd6477b081a874a124fa0ff6c3b8babed6/Adult_testdata_and_prediction.csv
      figures: [table1, fig09]
    magic:
      name: Magic_testdata_and_prediction.csv
      sha256: e3f7af64a725de2f4dbbd338ccc34f7ddc6bfc26ff8fd52c0d703a2640c00d6c
      sources:
        - https://raw.githubusercontent.com/zhesimon/ComparativeMetaModels/612722cd6477b081a874a124fa0ff6c3b8babed6/Magic_testdata_and_prediction.csv
      figures: [fig30, fig31]
    fico_binary:
      name: FICO_binary_testlabel_and_prediction.csv
      sha256: cef9219d357b63f814b7b640a068fe8e9fdad667d79a1d4a566080c937dad152
      sources:
        - https://raw.githubusercontent.com/zhesimon/ComparativeMetaModels/612722cd6477b081a874a124fa0ff6c3b8babed6/FICO_binary_testlabel_and_prediction.csv
      figures: [fig03, fig05, fig06, fig07, fig08]
  # Why a result differs. A cause holds only while our result is its `value`.
  # `python -m modeltradeoff.experiment.causes` prints an entry for each difference that has none.
  causes:
    authors_f1 fig06:
      value: 1.0
      text: >-
        Ours is the more accurate. It also uses the months in file, and then picks out exactly the
        rows with this joint label.
    authors_f1 fig08:
      value: 0.84
      established: false
      text: >-
        Ours is the more accurate, on the 41 such rows that it is scored on, and uses other features.
        The predictions are ruled out; the authors' binary columns and training rows are not public.
    accuracy adult MLP:
      value: 0.3934
      text: >-
        The unscaled column fnlwgt, which runs to 1.5 million. The network never settles: from one
        epoch to the next its test accuracy jumps between 0.25 and 0.81, and this fit stops on a bad
        one. Eight of ten seeds give 0.78 to 0.81, as the authors' did. With that column divided by
        100,000, five seeds give 0.834 to 0.847.
    accuracy adult RF:
      value: 0.8084
      text: The seed. Ten others give 0.812 to 0.825.
    accuracy magic LSVC:
      value: 0.7111
      text: The seed. It does not converge on unscaled data, and eight others give 0.46 to 0.74.
    accuracy magic BRCG:
      value: 0.8381
      text: >-
        The authors' solver stopped short. Their predictions amount to about 12 conditions with a
        training accuracy of 0.79, and 5 conditions from the same grid reach 0.81. The split, the
        labels and the cut points are ruled out.
    accuracy magic CORELS:
      value: 0.786
      text: >-
        The authors' solver stopped short. Their predictions are exactly one rule, with a training
        accuracy of 0.751; the best single rule on their conditions has 0.785.
    accuracy magic OSDT:
      value: 0.8183
      text: >-
        The authors' search was cut short. Their tree has at least 5 leaves and a training accuracy
        of 0.786; 6 leaves on their conditions reach 0.820, where a leaf costs 0.005.
    accuracy fico_binary BRCG:
      value: 0.6992
      text: >-
        The authors' solver stopped short. Their predictions are exactly one condition, never having
        been delinquent, with a training accuracy of 0.616; a risk estimate of 71 or more has 0.705.
    accuracy fico_binary SLIM:
      value: 0.6982
      text: The solver. imodels' SLIM, which rounds an ordinary fit, gets about 0.5 here too.
    cv_mse compas_regression SLIMR:
      value: 4.804
      text: The solver. imodels' SLIM, which rounds an ordinary fit, gets 5.0 or more here.
    confusion fig05:
      value: [1786, 16, 145, 28]
      text: Our two models differ in this way on 173 test rows, and the authors' did on 352.
    confusion fig06:
      value: [1952, 5, 0, 18]
      text: Our two models differ in this way on 18 test rows, and the authors' did on 283.
    confusion fig07:
      value: [1633, 67, 167, 108]
      text: Our two models differ in this way on 275 test rows, and the authors' did on 784.
    confusion fig08:
      value: [1945, 0, 30, 0]
      text: Our two models differ in this way on 30 test rows, and the authors' did on 128.
    confusion fig15:
      value: [1141, 8, 7, 88]
      text: Our two models differ in this way on 95 test rows, and the authors' did on 27.
    confusion fig16:
      value: [1147, 1, 0, 96]
      text: Our two models differ in this way on 96 test rows, and the authors' did on 25.
    confusion fig20:
      value: [1234, 0, 8, 2]
      text: Our two models differ in this way on 10 test rows, and the authors' did on 24.
    confusion fig21:
      value: [1236, 0, 0, 8]
      text: Our two models differ in this way on 8 test rows, and the authors' did on 24.
    confusion fig22:
      value: [1238, 0, 4, 2]
      text: Our two models differ in this way on 6 test rows, and the authors' did on 23.
    cv_mse compas_regression RFR:
      value: 4.698
      established: false
      text: >-
        The data and the folds are ruled out, because the linear models match to three decimals. Our
        winner has depth 6. Forests of depth 12 or more give 4.745, which is close to the paper's.
    table1:
      value: 48.6
      text: >-
        The models, and most of all Adult's MLP. With the authors' predictions for it, the largest
        difference falls to 12.7; with theirs for LSVC, RF and the five interpretable models too, to 0.1.
    confusion fig25:
      value: [8137, 0, 101, 0]
      text: >-
        The cost of a leaf. We have as many target rows as the authors, but at the grid's least cost,
        0.005, the optimal tree has no split. At 0.0005 it finds 88 of the 101, where theirs found 84.
    confusion fig26:
      value: [7606, 128, 221, 283]
      text: >-
        The cost of a leaf. We have as many target rows as the authors, but at the grid's least cost,
        0.005, the optimal tree has one split. At 0.0005 it finds 358 of the 504, where theirs found 325.
    accuracy fico_slides ImputedSVM:
      value: 0.721
      established: false
      text: >-
        The slides give no split. An unlucky test set alone is ruled out: our cross-validated accuracy
        is 0.730, and none of the 15 models on the unimputed data exceeds 0.740 on these rows.
