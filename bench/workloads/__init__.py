from bench.workloads.entity_log import ENTITY_LOGS
from bench.workloads.extraction import EXTRACTIONS
from bench.workloads.many_models import CHECK_MANY_MODELS
from bench.workloads.nothing_new import NOTHING_NEW
from bench.workloads.type_2 import TYPE_2_LOADS

WORKLOADS = {workload.name: workload
             for workload in [*ENTITY_LOGS, *TYPE_2_LOADS, *EXTRACTIONS, NOTHING_NEW, CHECK_MANY_MODELS]}
