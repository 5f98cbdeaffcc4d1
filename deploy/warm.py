"""Imports all that the services use, so that the image holds its bytecode."""

import importlib
import pkgutil

import uvicorn

for name in ("leanric", "near_rt_ric", "e2_node", "es_xapp", "vran_xapp"):
    for module in pkgutil.walk_packages(importlib.import_module(name).__path__, f"{name}."):
        if module.name.endswith(".__main__"):
            continue
        try:
            importlib.import_module(module.name)
        except ModuleNotFoundError as error:
            print(f"{module.name} needs {error.name}, which is not in the image")

uvicorn.Config("fastapi:FastAPI", factory=True).load()
