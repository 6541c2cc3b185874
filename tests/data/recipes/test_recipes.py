import pytest

from modeltradeoff.experiment.prepare import prepare_dataset

EXPECTED_SHAPES = {
    "adult": (32561, 14),
    "adult_full": (48842, 14),
    "bank": (41188, 20),
    "magic": (19020, 10),
    "mushroom": (8124, 22),
    "musk": (6598, 166),
    "german": (1000, 24),
    "fico": (9871, 35),
    "fico_binary": (9871, 109),
    "compas": (6216, 14),
}


def load_dataset(config, raw_data, name):
    entry = config.dataset_definitions[name]
    return prepare_dataset(entry, [raw_data / file_name for file_name in entry.raw], 40)


@pytest.mark.parametrize("name", EXPECTED_SHAPES)
def test_recipe_has_the_papers_size_and_survives_the_schema(config, raw_data, name):
    dataset = load_dataset(config, raw_data, name)
    assert dataset.features.shape == EXPECTED_SHAPES[name]
    assert dataset.entity_ids is None
    actual = dataset.schema.to_frame(dataset.schema.to_matrix(dataset.features))
    assert actual.equals(dataset.features.reset_index(drop=True))


@pytest.mark.parametrize(
    ("name", "class_name", "expected"),
    [
        ("adult", "high income", 7841),
        ("bank", "subscribes", 4640),
        ("magic", "gamma", 12332),
        ("mushroom", "poisonous", 3916),
        ("musk", "musk", 1017),
        ("german", "bad risk", 300),
    ],
)
def test_class_names_match_the_published_counts(config, raw_data, name, class_name, expected):
    dataset = load_dataset(config, raw_data, name)
    assert (dataset.target == dataset.classes.index(class_name)).sum() == expected


def test_compas_keeps_nothing_that_names_a_person(config, raw_data):
    dataset = load_dataset(config, raw_data, "compas")
    assert dataset.features.isin([0, 1]).all(axis=None)
    assert dataset.groups.nunique().to_dict() == {"race": 6, "sex": 2, "age": 6}
