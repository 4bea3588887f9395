"""A small project without findings. Its pulls stand after text that takes two UTF-16 units."""

FILES = {
    "xcomlint.toml": 'airflow-version = "2.10"\nstorage-root = "s3://conn@bucket/xcom"\n',
    "dags/steps.py": """\
        import pandas as pd


        def extract(ti):
            ti.xcom_push(key="row_count", value=3)
            return {"path": "/data/orders.csv", "day": "2025-03-01"}


        def load(ti):
            print("😀 é", ti.xcom_pull(task_ids="daily.extract", key="row_count"))
            batch = ti.xcom_pull(task_ids="daily.extract")
            print("😀", batch["path"])
        """,
    "dags/orders.py": """\
        from airflow import DAG
        from airflow.operators.bash import BashOperator
        from airflow.operators.python import PythonOperator
        from airflow.utils.task_group import TaskGroup
        from steps import extract, load

        with DAG("orders"):
            start = BashOperator(task_id="start", bash_command="date")
            with TaskGroup("daily"):
                first = PythonOperator(task_id="extract", python_callable=extract)
            second = PythonOperator(task_id="load", python_callable=load)
            tell = BashOperator(
                task_id="tell",
                bash_command="echo 😀 {{ ti.xcom_pull(task_ids='start') }}",
            )
            script = BashOperator(task_id="archive", bash_command="archive.sh")
            start >> first >> second >> tell >> script
        """,
    "dags/archive.sh": "echo 😀 {{ ti.xcom_pull(task_ids='daily.extract', key='row_count') }}\n",
    "dags/report.py": """\
        from airflow.decorators import dag, task


        @task
        def count(ti=None):
            return ti.xcom_pull(dag_id="orders", task_ids="daily.extract", key="row_count")


        @task(multiple_outputs=True)
        def measure():
            return {"width": 1, "height": 2}


        @task
        def show(size, total):
            print(size, total)


        @dag
        def report():
            show(measure()["width"], count())


        report()
        """,
}

HEAVY = ('{"path": "/data/orders.csv", "day": "2025-03-01"}', 'pd.read_csv("/data/orders.csv")')
