from probe_studio.audit.fixes.search import advice_for


def fixes_of(found, progress=lambda _: None):
    return list(advice_for(found, progress).fixes)
