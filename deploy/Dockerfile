# One image for all four services. Build it from the repository's root: docker build -f deploy/Dockerfile .

FROM python:3.11-slim AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_ROOT_USER_ACTION=ignore
WORKDIR /build

# Dependencies come first, so that a change to the source reuses their layer.
COPY deploy/requirements.txt deploy/prune.sh ./
RUN python -m venv --without-pip /opt/leanric \
 && pip --python /opt/leanric/bin/python install --no-deps --no-compile --only-binary :all: -r requirements.txt \
 && sh prune.sh /opt/leanric/lib/python3.11/site-packages

COPY pyproject.toml README.md deploy/warm.py ./
COPY src src
COPY services services
# The check fails the build if the pins no longer satisfy pyproject.toml; `make pins` renews them.
RUN pip --python /opt/leanric/bin/python install --no-deps --no-compile . \
 && pip --python /opt/leanric/bin/python check

# Nothing can be cached on a read-only file system, so compile now: Numba's kernels, and just the modules in use.
# The prefix takes in the standard library's too, which the base image has without bytecode.
RUN export PYTHONPYCACHEPREFIX=/opt/leanric/bytecode NUMBA_CACHE_DIR=/opt/leanric/numba-cache \
 && /opt/leanric/bin/python warm.py \
 && /opt/leanric/bin/leanric run city --duration 10m --json >/dev/null


FROM python:3.11-slim
# Docker gives a new volume the owner of the folder that it covers.
RUN useradd --uid 10001 --user-group --no-log-init --home-dir /tmp --no-create-home leanric \
 && for folder in state keys/ric keys/node keys/xapp; do install -d -o leanric -g leanric -m 700 /var/lib/leanric/$folder; done
COPY --from=build /opt/leanric /opt/leanric
COPY deploy/entrypoint.sh deploy/ready.sh /opt/leanric/
ENV PATH=/opt/leanric/bin:$PATH \
    PYTHONPYCACHEPREFIX=/opt/leanric/bytecode \
    NUMBA_CACHE_DIR=/tmp/numba-cache \
    LEANRIC_STATE_DIR=/var/lib/leanric/state \
    LEANRIC_KEYS_DIR=/var/lib/leanric/keys \
    LEANRIC_PORT=8080
USER 10001:10001
ENTRYPOINT ["sh", "/opt/leanric/entrypoint.sh"]
CMD ["--help"]
