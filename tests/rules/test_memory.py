"""XCM220: variables that tasks use as if they shared one process."""

from tests.rules.harness import check


def test_handovers(tmp_path):
    check(
        tmp_path,
        {
            "state.py": "latest = None\nSEEN = set()\n",
            "dag.py": """
                import state
                from state import SEEN

                STATE = {"rows": [], "region": "north"}

                class Store:
                    token = None

                class Job:
                    def __init__(self):
                        self.path = None

                    def save(self):
                        self.path = "/data/a.csv"

                    def load(self):
                        print(self.path)  # expect: XCM220

                class Tally:
                    def note(self, count):
                        self.count = count

                    def show(self):
                        print(self.count)  # expect: XCM220

                TALLY = Tally()

                def remember():
                    global frame
                    frame = unseen()

                with DAG("d"):
                    found = []

                    @task
                    def first():
                        remember()
                        TALLY.note(1)
                        STATE["rows"].append(1)
                        Store.token = "a"
                        state.latest = 1
                        SEEN.add(1)

                    @task
                    def second():
                        global frame
                        frame = frame.dropna()  # expect: XCM220
                        print(STATE["region"], TALLY.show())
                        print(STATE.get("rows"))  # expect: XCM220
                        print(Store.token)  # expect: XCM220
                        print(state.latest)  # expect: XCM220
                        print(state.SEEN)  # expect: XCM220

                    first() >> second()
                    job = Job()
                    save = PythonOperator(task_id="save", python_callable=job.save)
                    save >> PythonOperator(task_id="load", python_callable=job.load)

                def build():
                    names = []

                    @task
                    def gather():
                        names.append("a")

                    @task
                    def show():
                        print(names)  # expect: XCM220

                    gather() >> show()

                with DAG("e"):
                    build()
                """,
        },
    )


def test_what_each_process_keeps_for_itself(tmp_path):
    check(
        tmp_path,
        """
        import redis

        HEADERS = {"Accept": "text/csv"}
        CACHE = {}
        SHARED = redis.Redis()
        calls = 0
        path = None
        rows = []

        def count():
            global calls
            calls += 1
            print(calls)

        @task
        def first():
            global path
            path = "a"
            rows = []
            rows.append(1)
            count()
            HEADERS["Range"] = "1-2"
            unseen(HEADERS)
            CACHE["rate"] = 1
            SHARED["rate"] = 1

        @task
        def second():
            global path
            path = "b"
            print(path, rows, HEADERS, SHARED["rate"])
            count()
            rate = CACHE.get("rate")
            if rate is None:
                CACHE["rate"] = 2

        with DAG("d"):
            first() >> second()
        """,
    )


def test_an_object_may_come_through_xcom(tmp_path):
    check(
        tmp_path,
        """
        class Source:
            def serialize(self): ...

            def note(self):
                self.version = 2

            def show(self):
                print(self.version)

        SOURCE = Source()

        @task
        def first():
            SOURCE.note()
            return SOURCE

        @task
        def second(source):
            source.show()

        with DAG("d"):
            second(first())
        """,
    )
