"""A node's settings for real quotas."""

from typing import Literal

from pydantic import Field

from e2_node.quotas.platform import Platform
from leanric.errors import UserError
from leanric.service.settings import NodeSettings


class QuotaSettings(NodeSettings):
    quotas: Literal["docker", "kubernetes"] | None = None
    """What runs the workers. Without it, CPU is simulated."""
    worker_group: str = Field("leanric", pattern=r"^[a-z0-9][a-z0-9_.-]{0,62}$")
    """The value of the label on this node's workers."""
    worker_scale: float = Field(0.25, ge=0.05, le=1)
    """Real cores for each modelled one."""
    worker_play_s: float = Field(2, ge=0.5, le=20)
    """How much of each reporting period the workers run."""
    worker_rest_millicores: int | None = Field(None, ge=10)
    """A worker's limit while its cell has no share, and once the node has stopped."""
    quota_timeout_s: float = Field(8, gt=0, le=10)

    def platform(self) -> Platform:
        if self.quotas == "docker":
            from e2_node.quotas.docker_engine import DockerEngine

            return DockerEngine(self.worker_group, self.quota_timeout_s)
        from e2_node.quotas.kubernetes_api import KubernetesApi

        if self.worker_rest_millicores is None:
            raise UserError("Kubernetes cannot remove a limit, so set LEANRIC_WORKER_REST_MILLICORES")
        return KubernetesApi.in_cluster(self.worker_group, self.quota_timeout_s)
