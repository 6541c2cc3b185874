from .discretizer import TreeDiscretizer as TreeDiscretizer
from .encoder import FeatureEncoder as FeatureEncoder
from .rule_set import RuleSetClassifier as RuleSetClassifier
from .rule_set_aix360 import AIX360RuleSetClassifier as AIX360RuleSetClassifier
from .rules import Rule as Rule
