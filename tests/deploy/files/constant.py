from leanric.xapp import Controls, Policy, PolicySettings


class Constant(Policy):
    """Asks for the same share for both cells, with every report."""

    class Settings(PolicySettings):
        cores: float = 0.5

    def decide(self, report):
        return Controls().set_cpu_share([0, 1], self.settings.cores)
