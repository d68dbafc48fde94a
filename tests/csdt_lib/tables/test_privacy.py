import pandas as pd
import pytest

from csdt_lib.tables.privacy import id_columns, private_columns

PRIVATE = """card_id CardNumber cc_num PAN card CUSTOMER_ID customerid CustomerIDHash cust_no
    account_number acct# bank_account customer_name name first_name Surname cardholder nameOrig
    email E-Mail billing_email_address email2 iban created_by_user_id card_last4"""
FEATURES = """CUSTOMER_ID_NB_TX_1DAY_WINDOW card_age_days card_type card_present email_domain
    number_customer_service_calls account_length has_email merchant_name AgeOfPolicyHolder
    payments_per_card_id japan company paid voice_mail_plan credit_amount payment_id"""
CARDS = ["4111111111111111", "5555555555554444", "378282246310005"]


@pytest.mark.parametrize("name", PRIVATE.split() + FEATURES.split())
def test_by_name(name):
    expected = [name] if name in PRIVATE.split() else []
    assert private_columns(pd.DataFrame({name: [11, 12]})) == expected


@pytest.mark.parametrize(
    "values",
    [
        CARDS,
        [int(card) for card in CARDS],
        [*map(float, CARDS), None],
        pd.Categorical(CARDS),
        ["4111 1111 1111 1111", "5555-5555-5555-4444", "NA"],
        ["411111******1111"],
        ["GB82 WEST 1234 5698 7654 32"],
        ["fine"] * 2501 + ["write to ann@example.com"] + ["fine"] * 2500,
    ],
)
def test_by_value(values):
    assert private_columns(pd.DataFrame({"x": values})) == ["x"]


@pytest.mark.parametrize(
    "values",
    [range(4 * 10**15, 4 * 10**15 + 100), ["example.com", "2@5.00"], [None, None], [1.5, 1e300]],
)
def test_lookalikes_are_not_private(values):
    assert private_columns(pd.DataFrame({"x": values})) == []


def test_flags_and_allowed_columns_are_not_private():
    table = pd.DataFrame({"free_email": [0.0, 1.0], "Card_ID": [5, 6], "email": ["a", "b"]})
    assert private_columns(table, allow=["card_id"]) == ["email"]


def test_id_columns():
    ids = ["ID", "payment_id", "TERMINAL_ID", "PolicyNumber"]
    table = pd.DataFrame(
        columns=[*ids, "card_number", "email", "paid", "valid", "NumberOfCars", "TERMINAL_ID_RISK"]
    )
    assert id_columns(table) == ids
    assert id_columns(table, allow=["email"]) == [*ids, "email"]
