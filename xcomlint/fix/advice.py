"""The way out for heavy XComs that no change to the code can move."""

BACKEND_STEP = "turn on Airflow's object-storage XCom backend, which needs no change to the code"

BACKEND_ADVICE = "\n  ".join(
    (
        "Airflow's object-storage backend (2.9+, apache-airflow-providers-common-io) is set with:",
        "AIRFLOW__CORE__XCOM_BACKEND="
        "airflow.providers.common.io.xcom.backend.XComObjectStorageBackend",
        "AIRFLOW__COMMON_IO__XCOM_OBJECTSTORAGE_PATH=s3://conn_id@bucket/xcom-backend",
        "AIRFLOW__COMMON_IO__XCOM_OBJECTSTORAGE_THRESHOLD=65536",
    )
)
