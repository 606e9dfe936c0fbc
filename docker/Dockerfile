FROM python:3.12-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
COPY pyproject.toml uv.lock README.md ./
COPY service service
COPY models models
RUN UV_PROJECT_ENVIRONMENT=/opt/gaitwatch uv sync --frozen --no-dev --no-editable

FROM python:3.12-slim
RUN useradd --uid 10001 --create-home gaitwatch && install -d -o gaitwatch -m 700 /data
COPY --from=build /opt/gaitwatch /opt/gaitwatch
ENV PATH=/opt/gaitwatch/bin:$PATH GAITWATCH_HOST=0.0.0.0 GAITWATCH_DATA_DIR=/data
USER gaitwatch
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["gaitwatch"]
CMD ["serve"]
