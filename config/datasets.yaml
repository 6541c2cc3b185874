# What each dataset is. `datasets`, in config.yaml, selects the ones to run.
dataset_definitions:
  adult: &adult
    <<: &paper {paper: true, metric: accuracy}
    title: Adult
    recipe: uci.load_adult
    raw: [adult.data]
    rows: 32561
    grid: large
    target_name: income
    classes: [low income, high income]
    about: Census records. A high income, class 1, is over $50,000.
    credit: Kohavi and Becker (1994), UCI Machine Learning Repository, CC BY 4.0.
  adult_full:
    <<: *adult
    title: Adult (both files)
    raw: [adult.data, adult.test]
    rows: 48842
  bank:
    <<: *paper
    title: Bank Marketing
    recipe: uci.load_bank
    raw: [bank-additional-full.csv]
    rows: 41188
    grid: large
    target_name: subscription
    classes: [declines, subscribes]
    about: Marketing calls, with all 20 inputs. Class 1 means that the client subscribed.
    credit: Moro, Cortez and Rita (2014), UCI Machine Learning Repository, CC BY 4.0.
  magic:
    <<: *paper
    title: Magic
    recipe: uci.load_magic
    raw: [magic04.data]
    rows: 19020
    grid: large
    target_name: particle
    classes: [hadron, gamma]
    about: Simulated telescope images. Class 1 is a gamma ray, and class 0 a hadron.
    credit: Bock, UCI Machine Learning Repository, CC BY 4.0.
  mushroom:
    <<: *paper
    title: Mushroom
    recipe: uci.load_mushroom
    raw: [agaricus-lepiota.data]
    rows: 8124
    grid: large
    target_name: edibility
    classes: [edible, poisonous]
    about: Descriptions of gilled mushrooms. Class 1 is poisonous.
    credit: Schlimmer (1981), UCI Machine Learning Repository, CC BY 4.0.
  musk:
    <<: *paper
    title: Musk
    recipe: uci.load_musk
    raw: [clean2.data]
    rows: 6598
    grid: large
    target_name: molecule
    classes: [non-musk, musk]
    about: Shapes of molecules. Class 1 is a musk.
    credit: Chapman (1994), UCI Machine Learning Repository, CC BY 4.0.
  german:
    <<: *paper
    title: German Credit
    recipe: uci.load_german
    raw: [german.data-numeric]
    rows: 1000
    grid: small
    no_race: [KNN, MLP, RF]  # Figure 29 shows every candidate of these
    target_name: credit risk
    classes: [good risk, bad risk]
    about: Loan applications. Class 1 is a bad risk.
    credit: Hofmann (1994), UCI Machine Learning Repository, CC BY 4.0.
  fico: &fico
    <<: *paper
    title: FICO
    recipe: fico.load_fico
    raw: [heloc_dataset_v1.csv]
    rows: 9871
    grid: small
    target_name: repayment
    classes: [bad, good]
    about: Applications for home equity credit. Good, class 1, means repaid as agreed.
    credit: FICO's Explainable Machine Learning Challenge (2018). Do not redistribute it.
    cases: 2
    directions_of: ImputedSVM
  fico_binary:
    <<: *fico
    title: FICO (binary)
    recipe: fico.load_fico_binary
    cases: 0
    about: >-
      Applications for home equity credit, as 0/1 columns. Good, class 1, means repaid as agreed.
      The authors' file is not public, so this approximates it from the cut points of Chen and
      others (2022).
    options:
      thresholds:
        less_than:
          ExternalRiskEstimate: [64, 71, 76, 81]
          MSinceOldestTradeOpen: [92, 135, 264]
          MSinceMostRecentTradeOpen: [9, 20, 75, 82]
          AverageMInFile: [49, 70, 97]
          NumSatisfactoryTrades: [3, 6, 13, 22]
          PercentTradesNeverDelq: [59, 84, 89, 96]
          MSinceMostRecentDelq: [9, 18, 33, 48]
          MaxDelq2PublicRecLast12M: [4, 6, 7, 9]
          MaxDelqEver: [3, 4, 6, 7]
          MSinceMostRecentInqexcl7days: [1, 2, 9, 23]
        greater_than:
          NumTrades60Ever2DerogPubRec: [1, 2, 11, 12]
          NumTrades90Ever2DerogPubRec: [1, 2, 7, 9]
          NumTradesOpeninLast12M: [2, 3, 6, 11]
          NetFractionInstallBurden: [9, 10, 35, 70]
          NumInqLast6M: [1, 2, 4, 8]
          NumInqLast6Mexcl7days: [1, 2, 4, 8]
          NetFractionRevolvingBurden: [1, 14, 37, 72]
          NumBank2NatlTradesWHighUtilization: [1, 2, 3, 5]
        between:
          NumTotalTrades: [1, 10, 17, 28]
          PercentInstallTrades: [36, 47, 58, 85]
          NumInstallTradesWBalance: [3, 4, 12, 14]
          NumRevolvingTradesWBalance: [4, 5, 8, 12]
          PercentTradesWBalance: [48, 67, 74, 87]
  fico_slides:
    <<: *fico
    title: FICO (imputed)
    recipe: fico.load_fico_with_missing
    models: [ImputedSVM]
    about: >-
      The ViCE study's version of FICO, in which special codes are imputed. Good, class 1, means
      repaid as agreed.
  compas: &compas
    <<: *paper
    title: COMPAS
    recipe: compas.load_compas
    raw: [compas-scores-two-years.csv]
    rows: 6216
    grid: compas
    target_name: arrest within two years
    classes: [no arrest, new arrest]
    about: Defendants in Broward County. Class 1 means a new arrest within two years.
    credit: ProPublica (2016). Do not redistribute it.
    cases: 2
    locked: [sex, age]
  compas_regression:
    <<: *compas
    title: COMPAS (regression)
    options: {target: decile_score}
    task: regression
    metric: mse
    target_name: COMPAS decile
    classes: []
    cuts: [4.5, 7.5]
    cases: 0
    about: >-
      Defendants in Broward County. The target is the COMPAS decile, read as low (L, 1–4), medium
      (M, 5–7) or high (H, 8–10).
  demo: &demo
    title: Doctor visits
    recipe: demo.load_doctor_visits
    options: {min_visits: 2}
    rows: 20141
    grid: demo
    cost_factor: 0.1
    # Their cost grows with the square of the rows, or faster.
    skip_models: [GP, GPR, RBFSVC, SVR]
    target_name: doctor visits in a year
    classes: [0–1 visits, 2+ visits]
    about: >-
      A row per person and year in a health insurance trial. The target is whether the person saw a
      doctor at least twice in that year.
    credit: The RAND Health Insurance Experiment, public domain, as shipped with statsmodels.
    cases: 1
    locked: [sex, age]
  demo_regression:
    <<: *demo
    title: Doctor visits (regression)
    options: {}
    task: regression
    classes: []
    cuts: [1.5, 3.5]
    tolerance: 1  # one visit
    cases: 0
    about: >-
      A row per person and year in a health insurance trial. The target is the number of doctor
      visits in that year.
