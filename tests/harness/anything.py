from hypothesis import strategies as st

awkward = st.sampled_from(
    ["", "\0", "\ud800", "1e400", "9" * 30, -1, 2**63, 2**64, 1.5, "t", "=" * 24]
)
json_values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=20) | awkward,
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner, max_size=3)
    ),
    max_leaves=6,
)
