"""Small made-up laws under real titles, in the Markdown of legalize-kr."""

PATENT = """
##### 제42조 (특허출원)

**①** 특허를 받으려는 자는 다음 각 호의 사항을 적은 특허출원서를 지식재산처장에게 제출하여야 한다.

  1\\. 출원인의 성명 및 주소
  2\\. 발명의 명칭
  3\\. 발명자의 성명

##### 제52조 (분할출원)

**①** 특허출원인은 거절결정의 등본을 송달받은 날부터 5개월 이내에 분할출원을 할 수 있다. 다만, 심판을 청구한 경우에는 그러하지 아니하다.

##### 제59조 (특허출원심사의 청구)

**①** 누구든지 특허출원일부터 4년 이내에 지식재산처장에게 출원심사의 청구를 할 수 있다.

**②** 출원심사의 청구는 취하할 수 없다.

##### 제88조 (특허권의 존속기간)

특허권의 존속기간은 특허출원일 후 21년이 되는 날까지로 한다.
"""
UTILITY = """
##### 제11조 (「특허법」의 준용)

실용신안등록출원에 관하여는 「특허법」 제50조부터 제53조까지의 규정을 준용한다.
"""
TRADEMARK = """
##### 제83조 (상표권의 존속기간)

상표권의 존속기간은 설정등록이 있는 날부터 11년으로 한다.
"""
FEES = """
##### 제2조 (특허료 및 특허 관련 수수료)

**①** 출원 관련 수수료는 다음 각 호와 같다.

  1\\. 특허출원료
    가\\. 전자문서로 제출하는 경우: 매건 4만1천원
    나\\. 서면으로 제출하는 경우: 매건 6만1천원
  2\\. 특허심사청구료: 매건 15만원에 청구범위의 1항마다 5만원을 가산한 금액

##### 제7조 (특허료, 등록료 및 수수료의 감면)

**①** 중소기업에 대한 수수료의 감경 비율은 별표 5와 같다.

**②** 감면을 받으려는 자가 증명서류를 늦게 내면 매건 3천원을 낸다.
"""
ANNEX_URL = "https://www.law.go.kr/LSW/flDownload.do?flSeq=5"
ANNEX = f"첨부파일:\n- 별표번호: '0005'\n  별표구분: 별표\n  제목: 수수료의 감경\n  PDF링크: {ANNEX_URL}\n"


def markdown(title, body, date="2025-01-01", more=""):
    return f"---\n제목: {title}\n시행일자: {date}\n{more}---\n\n# {title}\n{body}"


FILES = {
    "특허법/법률.md": markdown("특허법", PATENT),
    "실용신안법/법률.md": markdown("실용신안법", UTILITY),
    "상표법/법률.md": markdown("상표법", TRADEMARK),
    "특허료등의징수규칙/산업자원부령.md": markdown("특허료 등의 징수규칙", FEES, more=ANNEX),
}


def write_laws(folder, files=FILES):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def passages(files=FILES):
    from mrc_core.law.statute_markdown import parse_statute

    return [p for name, text in files.items() for p in parse_statute(text, name).passages()]
