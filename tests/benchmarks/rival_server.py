"""The baseline for queries: scikit-learn behind FastAPI. CENTROIDS holds the model as JSON."""

import json
import os

import numpy as np
from fastapi import FastAPI
from pydantic import BaseModel
from sklearn.cluster import KMeans

centres = np.array(json.loads(os.environ["CENTROIDS"]))
kmeans = KMeans(len(centres), init=centres, n_init=1).fit(centres)
app = FastAPI()


class Query(BaseModel):
    points: list[list[float]]


class Answer(BaseModel):
    labels: list[int]
    distances: list[float]


@app.post("/v1/predict")
async def predict(query: Query) -> Answer:
    distances = kmeans.transform(np.array(query.points))
    return Answer(labels=distances.argmin(1).tolist(), distances=distances.min(1).tolist())
