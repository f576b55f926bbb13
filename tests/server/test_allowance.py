from rezhorde.server.allowance import Allowances


def test_an_address_is_forgotten_once_its_allowance_is_full_again():
    allowances = Allowances(per_s=1, burst=3)
    assert [allowances.take("busy", 0) for _ in range(4)] == [True, True, True, False]
    for second in range(100):
        allowances.take(f"visitor {second}", second)
    assert len(allowances) == 1
