FROM python:3.13-slim AS build
WORKDIR /source
COPY requirements.txt .
RUN python -m venv /opt/readsense && /opt/readsense/bin/pip install --no-cache-dir -r requirements.txt
COPY . .
# The wheel's build hook fetches Node by itself, and builds the browser code.
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheel . \
 && /opt/readsense/bin/pip install --no-cache-dir --no-deps /wheel/*.whl

FROM python:3.13-slim
RUN useradd --uid 10001 --create-home readsense && install -d -o readsense -m 700 /data
COPY --from=build /opt/readsense /opt/readsense
# Numba keeps compiled code beside its source unless told otherwise, and this user cannot write there.
ENV PATH=/opt/readsense/bin:$PATH READSENSE_DATA_DIR=/data NUMBA_CACHE_DIR=/home/readsense/numba \
    PYTHONUNBUFFERED=1 OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=120s \
  CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz', timeout=8)"]
ENTRYPOINT ["readsense"]
CMD ["serve", "--host", "0.0.0.0"]
