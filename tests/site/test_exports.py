import json

import pytest

from readsense_site.web.exports import BLOCK_BYTES, json_response


@pytest.mark.parametrize(("count", "streams"), [(0, False), (2, False), (3, True), (7, True)])
def test_a_json_list_is_whole_whether_or_not_it_streams(count, streams):
    rows = [{"text": "]}" * (BLOCK_BYTES // 6), "row": row} for row in range(count)]
    response = json_response({"title": "A"}, "rows", iter(rows))
    assert response.streaming == streams
    assert json.loads(response.getvalue()) == {"title": "A", "rows": rows}
