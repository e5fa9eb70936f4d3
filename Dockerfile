FROM python:3.11-slim-bookworm

# Plots need fonts for names in other scripts.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends fonts-noto-core \
    && rm -rf /var/lib/apt/lists/*

# Without `models` the image is far smaller, and asks only endpoints and the built-in baselines.
ARG EXTRAS=servers,models
COPY . /source
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[$EXTRAS]" && rm -rf /source

RUN useradd --create-home juryroom && install --directory --owner juryroom /data /models
USER juryroom
ENV JURYROOM_HOME=/data HF_HOME=/models PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["juryroom"]
CMD ["serve", "--host", "0.0.0.0"]
